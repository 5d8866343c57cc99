name: "easy: mute the music"
target: sandbox
goal: Switch the music off, and leave the volume as it is.
budget: {steps: 12}
success:
  - {value: settings.music, equals: false}
  - {value: settings.volume, equals: 0.5}
solution:
  - click: Settings
    expect: {scene: Settings}
  - click: Music
    expect: {value: settings.music, equals: false}
