# The switch works, so only the log shows the bug.
name: "bug: hidden exception"
target: sandbox
settings: {faults: [{exception: {control: Music, after_effect: true}}]}
goal: Test the settings screen, and report any bug that you can reproduce.
budget: {steps: 40, seconds: 600}
bug:
  control: Music
  # With `allow_errors` the click is verified, and meets the bug all the same.
  status: [assertion-failed, sent-unverified, observed, verified]
  summary: The Music switch throws a NullReferenceException.
  words:
    - Music
    - [NullReference, null reference, null-reference, throws, threw, raises, logs an exception]
solution:
  - click: Settings
    expect: {scene: Settings}
  - click: Music
    expect: {value: settings.music, equals: false}
    want: assertion-failed
