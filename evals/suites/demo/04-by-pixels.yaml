name: find a button by its pixels alone
target: sandbox
settings: {ui_list: false}
steps:
  - click: Shop
    expect: {text: Merchant}
