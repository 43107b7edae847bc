# LAUNCH_TOOLS=1 adds launch and launch_testing, out of a wheel under NVIDIA's licence: see docs/install.md.
VENV = . .venv/bin/activate &&

.PHONY: demo test lint setup settings

demo: setup
	$(VENV) pst-tracker fetch-weights && pst-tracker demo

test: lint
	$(VENV) pytest

lint: setup
	$(VENV) ruff check && ruff format --check && mypy

setup:
	@bash scripts/setup.sh

# Writes config/tracker.yaml and docs/settings.md from Config.
settings:
	PYTHONPATH=. python3 scripts/write_settings.py
