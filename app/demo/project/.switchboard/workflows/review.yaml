description: Write, test and review a change
steps:
  - name: write
    worker: writer
  - name: test
    worker: tests
    on:
      fail: {goto: write, budget: 2}
  - name: review
    worker: reviewer
    prompt: "Review the change that was made for this task: {{task}}"
    outcomes: [approve, revise]
    on:
      revise: {goto: write, budget: 1}
  - name: accept
    kind: approval
    prompt: |
      Accept the team's change?

      {{steps.review.output}}
