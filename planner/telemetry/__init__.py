"""A simulator's own MQTT feed as race state."""

from planner.telemetry.bridge import bridging
from planner.telemetry.mapping import Mapping, load_mapping

__all__ = ["Mapping", "bridging", "load_mapping"]
