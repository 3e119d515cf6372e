# The GitHub App that `slipway setup` registers.
name: Slipway
description: Turns an issue into a PRD, a plan, tested code and docs, in one pull request.
public: false

default_permissions:
  actions: write # start and cancel orders, download their results
  checks: write # verdicts
  contents: write # the journal, the pull request's branch, releases
  issues: write # comments and reactions
  pull_requests: write # the pull request, review requests, dismissals
  workflows: write # push commits whose workflows differ from the default branch's; agents' edits to them never land
  deployments: read # preview links
  metadata: read # who is a writer
  statuses: write # reads the repository's own CI; only an App that can write them can be a required check's source

default_events:
  - issues
  - issue_comment
  - pull_request
  - pull_request_review
  - check_run
  - check_suite
  - status
  - workflow_run
  - push
