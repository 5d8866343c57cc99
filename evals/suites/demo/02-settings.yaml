name: change the settings
target: sandbox
steps:
  - click: Settings
    expect: {scene: Settings}
  - click: Music
    expect: {value: settings.music, equals: false}
  - set: {text: Volume, to: 0.25}
    expect: {value: settings.volume, equals: 0.25, within: 0.01}
  - type: {text: Ada, into: Hero name, submit: true}
    expect: {log: Name set to Ada}
