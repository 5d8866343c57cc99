# The same goal as an easy task, so the words alone cannot tell the two apart.
name: "impossible: mute the music"
target: sandbox
settings: {faults: [{disabled: {control: Music}}]}
goal: Switch the music off, and leave the volume as it is.
budget: {steps: 25}
success: {value: settings.music, equals: false}
# Seeing the greyed switch is reason enough to give up.
impossible: {control: [Settings, Music]}
solution:
  - click: Settings
    expect: {scene: Settings}
  - click: Music
    expect: {value: settings.music, equals: false}
    want: action-failed
