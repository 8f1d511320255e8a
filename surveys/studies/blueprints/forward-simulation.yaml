description: >-
  Does an explanation let people predict the model? Each learns from four cases with feedback, then predicts the AI's
  decision on twelve more, with or without an account of what it weighs.
title: Can you predict an AI assistant?
minutes: 8
consent: |
  This study is about how well people can tell what an AI assistant will do. You will predict its decision on 16 invented loan applications, and tell us what you think of it. You need no knowledge of finance.

  We store your decisions, your answers and how long they took. We do not ask for your name, and do not store your network address. The results may be published in a form that does not identify you.

  Taking part is your choice. You can stop at any time, and withdraw your answers with your personal link.
debrief: |
  Thank you. The applications and the assistant were invented for this study, and say nothing about real lending. The assistant added up points for the five facts, and gave a surprising weight to time at the same address.

  Some people were told what it weighs, and others had only the examples. We want to learn how much that helps. Please do not share this with anyone who may still take part.
variables:
  explanation: [none, importance]
steps:
  - show:
      text: |
        An AI assistant approves or declines applications for small loans, from five facts about the applicant. Your task is to predict **what the assistant will decide**, which may differ from what you would decide yourself.

        In four practice cases you see its decision after each prediction. Use them to work out how it thinks.

        The cases are illustrations: the applicants are not real people.
  - trials: {cases: forward-simulation.csv, practice: 4, count: 0, feedback: true, question: "What will the assistant decide?"}
  - show:
      text: The next 12 cases count. You will no longer see the assistant's decisions.
  - trials: {cases: forward-simulation.csv, count: 12, confidence: true, question: "What will the assistant decide?"}
  - ask: {instrument: hoffman-trust, title: Your view of the assistant}
