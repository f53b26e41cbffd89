"""A model's definitions on a real Dagster instance, with the refresh sensor ticked by hand."""

import dagster as dg
from scenario import SILENT

from dagster_bancada import build_definitions


class Refresh:
    def __init__(self, scenario, instance, upstream=()):
        own = build_definitions(scenario.settings)
        self.definitions = dg.Definitions.merge(own, dg.Definitions(assets=upstream))
        self.prefix = f"{scenario.settings.name}_"
        self.instance, self.cursors, self.started = instance, {}, set()

    def run(self, job, month=None, **options):
        return self.definitions.resolve_job_def(self.prefix + job).execute_in_process(
            SILENT, self.instance, month, **options
        )

    def tick(self, sensor="refresh"):
        """Return the requests that Dagster would start, which are those with a new key."""
        cursor = self.cursors.get(sensor)
        context = dg.build_sensor_context(self.instance, cursor, definitions=self.definitions)
        tick = self.definitions.resolve_sensor_def(self.prefix + sensor).evaluate_tick(context)
        self.cursors[sensor] = tick.cursor
        new = [each for each in tick.run_requests if each.run_key not in self.started]
        self.started |= {each.run_key for each in new}
        return new

    def settle(self):
        """Start what the sensor asks for until it is content, and return each job and month."""
        done = []
        while requests := self.tick():
            for each in requests:
                done.append((each.job_name.removeprefix(self.prefix), each.partition_key))
                self.run(*done[-1], tags=each.tags)
        return done
