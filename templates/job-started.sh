# GitHub's runner runs this before the first step of each job. It ends any job but Slipway's own.
# Do not run it by hand: to refuse a job, it kills the process that started it.
#
# The workflow's `env:` does not reach this script, so every value below is GitHub's.

reason='it could not be examined'

# To fail is not enough: the runner would go on to pull images, and to run `pre` steps and steps with `if: always()`.
# So this kills Runner.Worker, which runs the steps. Runner.Listener then fails the job, and takes the next.
refuse() {
  set +e
  echo "::error::This runner takes only Slipway's orders, and refused this job: $reason."
  # Time for that line to reach GitHub.
  sleep 2
  kill -KILL "$PPID"
  exit 1
}

# Every way out refuses, but for the last line. Cancelling the job is no way out.
trap '' HUP INT TERM PIPE
trap refuse EXIT
set -eu

reason='it was not dispatched'
[ "$GITHUB_EVENT_NAME" = workflow_dispatch ] || exit

reason='its workflow is not .github/workflows/slipway.yml'
[ "$GITHUB_WORKFLOW_REF" = "$GITHUB_REPOSITORY/.github/workflows/slipway.yml@$GITHUB_REF" ] || exit

reason='no App dispatched it'
case $GITHUB_ACTOR in
  'github-actions[bot]') exit ;;
  *'[bot]') ;;
  *) exit ;;
esac

reason='node could not read the default branch from its event'
default=$(node -p 'JSON.parse(fs.readFileSync(0, "utf8")).repository.default_branch.toString()' <"$GITHUB_EVENT_PATH")

reason='it is not from the default branch'
[ "$GITHUB_REF" = "refs/heads/$default" ] || exit

trap - EXIT
