"""Run one puzzle: select engines, schedule them, verify their boards and build the Result."""
