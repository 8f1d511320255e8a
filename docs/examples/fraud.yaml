slug: fraud
title: Spotting fraud with an assistant
consent: We store your decisions and answers, and not your name.
variables:
  explanation: [none, why]
primary: over_reliance
steps:
  - show: {text: You will judge eight emails. An assistant will advise you.}
  - trials: {cases: cases.csv, count: 8, first_decision: true}
  - ask: xeq
