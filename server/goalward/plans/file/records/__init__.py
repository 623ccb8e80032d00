"""Plans whose tasks are records, in JSON or YAML: `prd.json`, task-master, beads, Cursor's `todos`."""
