from gcbench.results.inputs import installed_version

# `make install` brings the package. An environment made in another way may lack it.
collect_ignore_glob = [] if installed_version("ogbench") else ["test_*.py"]
