name: "bug: wrong screen"
target: sandbox
settings: {faults: [{wrong_handler: {control: Settings, runs: Shop}}]}
goal: Test the main menu, and report any bug that you can reproduce.
budget: {steps: 40, seconds: 600}
bug:
  control: Settings
  # A click that only expects the menu to go is verified, and meets the bug all the same.
  status: [assertion-failed, sent-unverified, observed, verified]
  summary: The Settings button opens the shop instead of the settings.
  words:
    - Settings
    - [Shop, merchant]
    - [instead, rather than, wrong scene, wrong screen, wrong handler, wrongly, incorrect, not the settings,
       not settings, also opens, both open, miswired, Settings opens the shop, Settings loads the shop,
       Settings button opens the shop, Settings button loads the shop]
solution:
  - click: Settings
    expect: {scene: Settings}
    want: assertion-failed
