# yaml-language-server: $schema=slipway/config.schema.json
# Every key is optional. Slipway reads this file from the default branch. Validate it with `slipway check`.

# What must pass before any work lands. With none here, the plan proposes them.
commands: {}

# Dollars per job: past `alarm` it waits for you, and at `stop` it needs `/slipway budget`.
# budget: { target: 8, alarm: 15, stop: 25 }

# Hosts that agents and commands may reach besides package registries, and Actions secrets they may read.
# After changing `env`, run `slipway init` again: the workflow passes each secret by name.
# sandbox: { network: [], env: [] }
