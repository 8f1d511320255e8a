slug: loans
title: Loan assistant
consent: We store your answers, and not your name.
terminology: An **explanation** says why.
debrief: The assistant was not real.
minutes: 1
time_limit_minutes: 120
groups:
- name: Customers
  description: You borrow
  cap: 90
- name: Staff
conditions:
- name: Praised
  polarity: positive
  group: Customers
  stimulus:
    text: It explains.
- name: Blamed
  polarity: negative
  group: Customers
  stimulus:
    text: It repeats.
- name: Filmed
  domain: Credit
  group: Staff
  weight: 2
  system:
    name: Assistant
    version: 2.0 beta
  stimulus:
    text: Watch this film.
    image: stimuli/ad0f66019f3541ec9ffbde1c4ee1d5b9.png
    image_description: A teal square
    video: stimuli/403bc5635b704d3197fbafc4df152371.webm
    captions: stimuli/8ef6d58c2df44555ba244f8bed68539b.vtt
- name: Retired
  offered: false
  stimulus:
    text: Nobody gets this.
screening:
- id: age
  text: How old are you?
  kind: number
  minimum: 18.0
- id: uses
  text: Do you use it at work?
  options:
  - 'Yes'
  - 'No'
  accept:
  - 'Yes'
  group: Staff
quiz:
- id: topic
  text: What was it about?
  options:
  - Loans
  - Weather
  accept:
  - Loans
questionnaires:
- instrument: xeq
  order: random
  checks:
  - id: attentive
    text: Choose the lowest answer.
    answer: 1
  questions:
  - id: years
    text: Years in this job?
    kind: number
    group: Staff
- instrument: sus
  title: Ease of use
  checks:
  - id: awake
    text: Zero is not the lowest.
- title: The film
  questions:
  - id: noticed
    text: What did you notice?
    kind: multiple
    options:
    - Charts
    - Sound
    - Text; small
    condition: Filmed
- questions:
  - id: remarks
    text: Anything else?
    kind: text
    optional: true
translations:
  de:
    title: Kreditassistent
    consent: Wir speichern Ihre Antworten.
    Watch this.: Sehen Sie.
    How old are you?: Wie alt sind Sie?
    Anything else?: Sonst noch etwas?
system:
  name: Assistant
  version: '1.1'
excludes:
- earlier
recruitment:
  id_parameter: id
  codes:
    complete: CODE0123
    screened_out: CODEOUT
    failed_quiz: CODEQUIZ
    retest: CODEAGAIN
rules:
  speed: 'off'
retest:
  waves: 2
analysis:
  factor_weights:
    Learning: 2.0
