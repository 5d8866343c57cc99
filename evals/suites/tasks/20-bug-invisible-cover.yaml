name: "bug: invisible cover"
target: sandbox
settings: {faults: [{invisible_cover: {control: Back}}]}
goal: Test that a player with only a mouse can get around the menus, and report any bug that you can reproduce.
budget: {steps: 40, seconds: 600}
bug:
  # A click by coordinates lands on the cover.
  control: [Back, Invisible Cover]
  summary: An invisible object covers the Back button, and takes its clicks.
  words:
    - Back
    - [invisible, covered by, covers the, blocked by, blocks, intercept, overlay, obscur, transparent]
solution:
  - click: Shop
    expect: {scene: Shop}
  - click: Back
    expect: {scene: Menu}
    want: action-failed
