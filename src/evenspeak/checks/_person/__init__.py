"""Who is who in a short text: enough coreference to follow one person through it."""
