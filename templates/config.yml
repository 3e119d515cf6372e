---
# Slipway reads this file from the default branch. Every key is optional.
# Validate it with `slipway check .github/slipway.yml`.

# Dollars per job: past `alarm` it waits for you, and at `stop` it needs
# `/slipway budget`.
# budget: { target: 8, alarm: 15, stop: 25 }

# `sandbox.network` lists hosts that agents and commands may reach, and
# `sandbox.env` the Actions secrets that they may read. After changing
# `sandbox.env`, run `slipway init` again.

# The project's commands. The plan proposes any that are missing.
commands: {}
