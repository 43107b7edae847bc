# LAUNCH_TOOLS=1 adds launch and launch_testing, out of a wheel under NVIDIA's licence: see docs/install.md.
VENV = . .venv/bin/activate &&
STAND_INS = test/ros/foreign/stand_ins

.PHONY: demo test lint pytorch setup settings

demo: setup
	$(VENV) pst-tracker fetch-weights && pst-tracker demo

test: lint pytorch $(if $(ROS_DISTRO),,.venv/stand_ins/built)
	$(VENV) pytest --numprocesses 2

# The tests' reference for the backbone. It is most of the download, so the demo does without.
pytorch: setup
	$(VENV) python -c 'import torch' 2>/dev/null || .venv/bin/pip install --quiet --no-compile torch

# Other projects' messages, for test/ros/foreign. In order of name, which puts the one that another needs first.
.venv/stand_ins/built: $(wildcard $(STAND_INS)/*/*.msg) | setup
	for package in $(STAND_INS)/*/; do BUILD_TYPE= scripts/messages/generate.sh $$package $(CURDIR)/$(@D) || exit; done
	touch $@

lint: setup
	$(VENV) ruff check && ruff format --check && mypy

setup:
	@bash scripts/setup.sh

# Writes config/tracker.yaml and docs/settings.md from Config.
settings:
	PYTHONPATH=. python3 scripts/write_settings.py
