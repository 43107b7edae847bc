# LAUNCH_TOOLS=1 adds launch and launch_testing, out of a wheel under NVIDIA's licence: see docs/install.md.
VENV = . .venv/bin/activate &&
STAND_INS = test/ros/foreign/stand_ins

.PHONY: demo test lint setup settings

demo: setup
	$(VENV) pst-tracker fetch-weights && pst-tracker demo

test: lint $(if $(ROS_DISTRO),,.venv/stand_ins/built)
	$(VENV) pytest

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
