description: >-
  Which kind of explanation do people find best? Each meets feature, counterfactual and example explanations in a
  counterbalanced order, decides four loans with each, and answers XEQ after each.
title: Three ways for an AI assistant to explain itself
minutes: 15
consent: |
  This study is about how an AI assistant explains its advice. You will decide on 12 invented loan applications in three rounds, and rate the explanations after each round. You need no knowledge of finance.

  We store your decisions, your answers and how long they took. We do not ask for your name, and do not store your network address. The results may be published in a form that does not identify you.

  Taking part is your choice. You can stop at any time, and withdraw your answers with your personal link.
terminology: |
  The statements after each round use two terms.

  **The AI system** is the assistant that advises you.

  **The experience** is reading its advice and explanations in the round that you have just finished.
debrief: |
  Thank you. The applications, their outcomes and the assistant were invented for this study, and say nothing about real lending. The assistant gave too much weight to how long someone had lived at their address, which had no bearing on repayment here, so about a quarter of its advice was wrong.

  The same assistant advised you in all three rounds, and only its way of explaining changed. Please do not share this with anyone who may still take part.
variables:
  explanation: {levels: [feature, counterfactual, example], within: true}
steps:
  - show:
      text: |
        You work for a lender, and decide on applications for small loans. **Approve** if you think the applicant will repay. **Decline** if you think they will not.

        In general, people repay when their debts take less than about a third of their income, they have missed few payments, their job is steady, and they have savings to fall back on. No one fact settles it.

        An AI assistant advises you on each case and explains its advice. It is often right, but not always. You cannot go back to a decision once you have sent it.

        The cases are illustrations: the applicants are not real people.
  - repeat: explanation
    steps:
      - show:
          text: A round of four cases begins. Notice how the assistant explains itself, as you will rate that afterwards.
      - trials: {cases: compare-explanations.csv, count: 4, confidence: true}
      - ask: {instrument: xeq, title: The explanations in this round}
