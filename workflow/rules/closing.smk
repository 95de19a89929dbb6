# A run that has made the study ends by printing its headline results.

import time

STARTED = time.time()


onsuccess:
    summary = Path(study.path("summary.txt"))
    if summary.exists() and summary.stat().st_mtime > STARTED:
        print(summary.read_text(encoding="utf-8"))
