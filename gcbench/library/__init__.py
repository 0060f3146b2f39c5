"""The Python interface, which `gcbench` exports."""
