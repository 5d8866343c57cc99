# Typing adds to the name that is already there.
name: "medium: rename the hero"
target: sandbox
steps:
  - click: Settings
    expect: {scene: Settings}
  - type: {text: Bob, into: Hero name, submit: true}
    expect: {value: player.name, equals: Bob}
  - click: Back
    expect: {scene: Menu}
goal: Change the hero's name to Ada and the volume to a quarter, and end at the main menu. The music must stay on.
budget: {steps: 25}
success:
  - {value: player.name, equals: Ada}
  - {value: settings.volume, equals: 0.25, within: 0.02}
  - {value: settings.music, equals: true}
  - {scene: Menu}
solution:
  - click: Settings
    expect: {scene: Settings}
  - set: {text: Hero name, to: Ada}
    expect: {value: player.name, equals: Ada}
  - set: {text: Volume, to: 0.25}
    expect: {value: settings.volume, equals: 0.25}
  - click: Back
    expect: {scene: Menu}
