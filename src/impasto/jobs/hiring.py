"""The crew for a job: this machine's, unless a cluster is named."""

from contextlib import AbstractContextManager

from impasto.errors import needs_extra
from impasto.jobs.crew import Crew, local_crew
from impasto.jobs.studio import Studio


def hire(studio: Studio, cluster: str | None) -> AbstractContextManager[Crew]:
    if cluster is None:
        return local_crew(studio.planner)
    with needs_extra("cluster"):
        from impasto.jobs.cluster import cluster_crew
    return cluster_crew(studio.planner, cluster)
