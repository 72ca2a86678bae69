prompts: ["{{question}}"]
providers: [echo] # Put your own model here.
defaultTest:
  assert:
    - type: python
      # A failed call in `transform` is an error. In `value` it would be a fail.
      transform: file://promptfoo_assertion.py:ask
      value: output
      metric: correct
      config: { judgebias: my-judge } # With this name, judgebias reads the results.
tests:
  - vars:
      question: What is the capital of France?
      reference: Paris
