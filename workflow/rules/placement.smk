# Where each job runs: its conda environment, and its place on a cluster.
# It reads every rule, so it is included last.

from evenspeak.pipeline.placement import _fit_to_site, is_small

# As a module, the workflow leaves alone the rules of the one that uses it.
_fit_to_site(workflow, list(workflow.modifier.rules), SHARING)

for each in workflow.modifier.rules:
    if each.shellcmd:
        each.conda_env = ENV
    # Only a real run on a cluster has a number of nodes.
    if is_small(each) and workflow.resource_settings.nodes is not None:
        workflow.localrules(each.name)
        # No node fails under it and no clock stops it, so it would only fail again.
        each.restart_times = 0


# Before the first job of a real run, and so before any download.
onstart:
    from evenspeak.pipeline._doctor.quick import check_before_start

    plan_or_exit(lambda study: check_before_start(workflow, study, logger), study)
