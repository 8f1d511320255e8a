# After Chen and Eickhoff, SIGIR 2024, section 5.1. The two attention checks are quoted from it.
description: >-
  Repeat the SSE paper's evaluation. People answer an open question with a plain search engine (BASELINE) or one that
  shows each word's share of the score (BARS), then SSE in random order with both attention checks, then raw NASA-TLX
  about the questionnaire. The documents are illustrations, not the paper's TREC collection. SSE was validated for lay
  web search only.
title: Searching the news
minutes: 10
consent: |
  This study is about search engines. You will use one to answer a question about some news stories, then rate the search engine, and say how demanding the survey was.

  We store your answers, what you search for, which stories you open, and how long each step takes. We do not ask for your name, and do not store your network address. Results may be published in a form that does not identify you.

  You must be 18 or older. Taking part is your choice. You can stop at any time, and withdraw your answers with your personal link.
debrief: |
  Thank you. We are studying how well people understand why a search engine orders its results as it does. The town and its news stories were made up for the study. Please do not describe the study to others who may take part.
conditions:
  - name: BASELINE
    stimulus:
      text: &instructions |
        Use the search engine below to answer its question. Search as often as you like, and open at least one story. Then write your answer below the search engine, and choose **Continue**.

        *The stories are illustrations, about a made-up town, so you will not find the answer anywhere else.*
      search_interface: plain
      search_collection: harbour-news
      minimum_events: 3
      minimum_views: 1
  - name: BARS
    stimulus:
      text: *instructions
      search_interface: bars
      search_collection: harbour-news
      minimum_events: 3
      minimum_views: 1
questionnaires:
  - instrument: sse
    order: random
    checks:
      - {id: check_atlantic, text: I swim across the Atlantic Ocean to get to work every day.}
      - id: check_instructed
        text: >-
          I think search engines are cool. Regardless of your opinion, select ‘Strongly Agree’ as your response below.
          This is an attention check.
        answer: 7
  - instrument:
      name: rtlx-survey
      title: Raw NASA Task Load Index, about the survey
      citation: >-
        Hart and Staveland, "Development of NASA-TLX (Task Load Index)", in Human Mental Workload, 1988; as adapted by
        Chen and Eickhoff, SIGIR 2024.
      licence: Published by NASA, and free to use without permission
      note: Performance is shown from Failure to Perfect and scored as 20 minus the answer, so low is good on all six.
      instructions: >-
        Think about the survey on the previous page, not about the search. Choose a point on each scale. If something
        took no effort at all, choose 0; 10 means a medium amount.
      scale: {0: Very Low, 20: Very High}
      scoring: {lower_is_better: true, column: rtlx_score}
      items:
        - {id: tlx_mental, label: Mental Demand, text: 'How mentally demanding was the survey?'}
        - {id: tlx_physical, label: Physical Demand, text: 'How physically demanding was the survey?'}
        - {id: tlx_temporal, label: Temporal Demand, text: 'How hurried or rushed was the pace of the survey?'}
        - id: tlx_performance
          label: Performance
          text: How successful were you in accomplishing what you were asked to do in the survey?
          scale: {0: Failure, 20: Perfect}
          reverse: true
        - {id: tlx_effort, label: Effort, text: 'How hard did you have to work to accomplish your level of performance?'}
        - {id: tlx_frustration, label: Frustration, text: 'How insecure, discouraged, irritated, stressed, and annoyed were you?'}
analysis: {compare: condition, contrast: [BARS, BASELINE], signed_rank: true}
