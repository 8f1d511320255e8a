# The words of the participant pages. Another language's file has the same keys.
continue: Continue
finish: Finish
step: Step {number} of {total}
language: Language
duration: This takes about {minutes} minutes.
duration_one: This takes about a minute.
time_limit: Please finish within {minutes} minutes of starting.
time_limit_one: Please finish within one minute of starting.
agree: I agree to take part
decline: I do not agree
your_id: Your {platform} ID
id_needed: Enter your {platform} ID, so that you can be paid.
id_invalid: "That is not a {platform} ID. Yours has 24 letters and digits: copy it from your {platform} profile."
consent_changed: This page has changed since you opened it. Please read it again.
group_title: About you
group_question: Which of these describes you best?
group_none: None of these
screening_title: A few questions first
terminology_title: Words used in this study
stimulus_title: Please look at this carefully
open_link: Open the system in a new tab
come_back: When you have finished there, come back to this page.
frame_title: The system
captions: Captions
minimum_time: Please spend at least {seconds} seconds on this page.
minimum_time_one: Please spend at least one second on this page.
too_soon: Please spend a little longer on this page. You can continue in {seconds} seconds.
too_soon_one: Please spend a little longer on this page. You can continue in one second.
task_unfinished: Please use the system a little more before you continue.
quiz_title: About what you saw
quiz_tries: You have two tries at these questions.
quiz_reread: What you were shown
quiz_again: Some of your answers were not right. Please look again, and answer once more. This is your last try.
questionnaire_title: Your views
optional: optional
no_response: No response
answer_or_none: Give an answer or choose “No response”, but not both.
whole_number: Give a whole number from {minimum} to {maximum}.
tick_all: Select all that apply.
strongly_disagree: Strongly Disagree
strongly_agree: Strongly Agree
review_intro: Rate each statement for its relevance and its clarity. If it is relevant but not clear, please reword it.
relevance: How relevant is this statement?
relevance_scale: Not Relevant at All | Not Very Relevant | Neutral | Somewhat Relevant | Extremely Relevant
clarity: How clear is this statement?
clarity_scale: Not Clear at All | Not Very Clear | Neutral | Somewhat Clear | Extremely Clear
suggestion: Suggest a better wording
problem_title: Some answers need your attention
problem_kept: Your other answers are still here.
missing: Please answer this question.
impossible: Please choose from the answers shown.
not_a_number: Please enter a number, such as 12 or 2.5, with no thousands separator.
too_low: Please enter {minimum} or more.
too_high: Please enter {maximum} or less.
too_long: Please shorten this to {limit} characters.
complete_title: Thank you
complete_text: Your answers have been saved.
screened_out_title: Thank you for your interest
screened_out_text: This study is looking for a different group of people, so it ends here.
failed_quiz_title: The study ends here
failed_quiz_text: Some of your answers did not match what was shown, so we cannot go on. Thank you for your time.
timed_out_title: The time is up
timed_out_text: The time allowed for this study has passed. The answers you gave have been saved.
study_full_title: This study is full
study_full_text: There is no place left at the moment. Thank you for your interest.
no_consent_title: You have not taken part
no_consent_text: Nothing about you has been stored. You can close this page.
closed_title: This study is not open
closed_text: It is not taking new participants.
known_title: You have already taken part
known_text: We have your answers, so there is nothing more to do here.
nothing_due_title: You have been here before
nothing_due_text: No further part of this study is open to you at the moment.
wave_closed_title: This part of the study has closed
wave_closed_text: It can no longer be answered. Thank you for the earlier part.
wave_closed_on: It closed on {date}.
withdrawn_title: You are no longer in this study
withdrawn_text: Your answers and contact details have been erased.
unknown_title: This link does not work
unknown_text: Check that you copied the whole address.
busy_title: Too many people are starting at once
busy_text: Please try again in a few minutes.
retry_title: We could not save that yet
retry_text: The service is briefly unavailable. Nothing you entered is lost. Keep this page open, and try again in a moment.
retry: Try again
your_code: Your code
earlier_code: "Your code for the earlier part:"
return: Return to {platform}
return_elsewhere: Go back to the site that sent you
returning: You will be taken there in a few seconds.
return_by_hand: Please go back to {platform} and return your submission.
return_the_new_one: If you have just started this study again on {platform}, please return your submission there. Keep the one under which you took part.
start_there: To be paid, you need a submission for this part on {platform}. If you have none yet, start it there now. You will not have to answer again.
next_participant: Next participant
kiosk_over_title: This session is over
kiosk_over_text: This computer is shared, so its pages are closed once the next person begins. To come back, use your personal link. If you have only just begun, allow cookies or ask the researcher.
personal_link_summary: Your personal link, and how to withdraw
personal_link: Keep this personal link. It brings you back here, and lets you withdraw at any time.
withdraw: Withdraw from this study
withdraw_elsewhere: To withdraw from this study, use the personal link that was shown in the browser where you began. Or ask the researcher to erase your answers, and give the ID with which you took part.
withdraw_text: This erases all your answers and contact details, and cannot be undone. Only what is needed to pay you and to prevent a second entry is kept.
withdraw_confirm: Erase my answers
close: Close
rate_again: You can give your views again from {date}.
cancel: Go back
retest_title: Welcome back
retest_text: The next part of this study is ready. You will see the same material again, and answer some questions.
retest_start: Start
retest_later: The next part of this study opens on {date}.
contact_text: If you would like an invitation by email, leave your address. It is kept apart from your answers.
email: Email address
time_zone: Your time zone
contact_save: Invite me
contact_invalid: Please enter an email address, such as name@example.org, and choose a time zone.
contact_saved: We will invite you by email.
contact_change: Correct my address or time zone
opt_out: Stop emails about this study
opt_out_text: Your address will be erased. Your answers will be kept.
opted_out: We will send you no more emails about this study.
invitation_subject: "The next part of your study: {title}"
reminder_subject: "Reminder: {title}"
invitation_text: Thank you for taking part in "{title}". The next part is open until {date}. This link is for you alone.
search_go: Search
search_question: Your question
search_answer: Your answer
search_words: Words to search for
search_begin: Type a few words, and choose Search.
search_nothing: Nothing more matches. Try other words.
search_range: Results {first} to {last} of {matches}
search_earlier: Earlier results
search_more: More results
search_back: Back to the results
search_bars: A longer bar means a better match. Each colour shows how much of the match comes from one of your words.
search_match: Match, against the best result
search_shares: Share from each word
search_relevance: Relevance
search_confidence: Confidence
search_relevance_means: Relevance is how well a result matches your words, against the best result.
search_confidence_means: "Confidence is how little that match would vary if words were left out of your search at random: it is higher when the match rests on several words."
search_not_enough: Please search and read a little more before you continue.
search_open_more: Please open a result that you have not read yet before you continue.
search_too_many: You have searched a great deal. Please wait a minute, or give your answer below.
search_over: This search is over. Reload the page to continue.
search_missing: The documents for this search are missing. Please tell the researcher.
trial_title: Case {number} of {total}
trial_practice_title: Practice case {number} of {total}
trial_practice: This case is for practice, and does not count.
trial_question: What is your decision?
trial_final_question: What is your final decision?
trial_confidence: How confident are you in this decision?
trial_unsure: Not at all confident
trial_sure: Completely confident
trial_advice: "The AI advises:"
trial_explanation: The AI's explanation
trial_image: A picture of this case
trial_explanation_image: The AI's explanation, as a picture
trial_again: You have made your first decision. Now read on, and make your final one.
trial_first: "Your first decision:"
trial_yours: "Your decision:"
trial_correct: "The right answer:"
trial_right: Your decision was right
trial_wrong: Your decision was not right
trial_time_limit: "Seconds left to send your decision: {seconds}"
trial_late: The time for this decision is up. Continue when you are ready.
trial_missing: The study has no case to show here.
