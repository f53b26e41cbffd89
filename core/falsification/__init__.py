def run_battery(bench, *, cutoff, gate_is_open):
    return ()
