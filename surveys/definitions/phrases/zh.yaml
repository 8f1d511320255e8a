# Simplified Chinese. Model-translated from en.yaml, and not checked by a native speaker.
continue: 继续
finish: 完成
step: 第 {number} 步，共 {total} 步
language: 语言
duration: 大约需要 {minutes} 分钟。
duration_one: 大约需要 1 分钟。
time_limit: 请在开始后 {minutes} 分钟内完成。
time_limit_one: 请在开始后 1 分钟内完成。
agree: 我同意参加
decline: 我不同意
your_id: 您的 {platform} ID
id_needed: 请输入您的 {platform} ID，以便领取报酬。
id_invalid: 这不是有效的 {platform} ID。您的 ID 由 24 个字母和数字组成，请从 {platform} 个人资料中复制。
consent_changed: 此页面在您打开后已有更改，请重新阅读。
group_title: 关于您
group_question: 以下哪一项最符合您的情况？
group_none: 以上都不是
screening_title: 先请回答几个问题
terminology_title: 本研究使用的术语
stimulus_title: 请仔细查看以下内容
open_link: 在新标签页中打开系统
come_back: 完成后，请返回本页面。
frame_title: 系统
captions: 字幕
minimum_time: 请在本页面至少停留 {seconds} 秒。
minimum_time_one: 请在本页面至少停留 1 秒。
too_soon: 请在本页面再停留片刻，{seconds} 秒后即可继续。
too_soon_one: 请在本页面再停留片刻，1 秒后即可继续。
task_unfinished: 请再使用一会儿该系统，然后继续。
quiz_title: 关于您看到的内容
quiz_tries: 这些问题您有两次作答机会。
quiz_reread: 之前向您展示的内容
quiz_again: 您的部分回答不正确。请再看一遍并重新作答。这是您的最后一次机会。
questionnaire_title: 您的看法
optional: 选填
no_response: 不作答
answer_or_none: 请作答或选择“不作答”，二者只能选其一。
whole_number: 请输入 {minimum} 到 {maximum} 之间的整数。
tick_all: 请选择所有适用的选项。
strongly_disagree: 非常不同意
strongly_agree: 非常同意
review_intro: 请评价每条陈述的相关性和清晰度。如果相关但不清晰，请改写。
relevance: 这条陈述的相关程度如何？
relevance_scale: 完全不相关 | 不太相关 | 一般 | 比较相关 | 极其相关
clarity: 这条陈述的清晰程度如何？
clarity_scale: 完全不清晰 | 不太清晰 | 一般 | 比较清晰 | 极其清晰
suggestion: 请建议更好的表述
problem_title: 部分回答需要您检查
problem_kept: 您的其他回答仍然保留。
missing: 请回答此问题。
impossible: 请从所列选项中选择。
not_a_number: 请输入数字，例如 12 或 2.5，不要使用千位分隔符。
too_low: 请输入不小于 {minimum} 的数。
too_high: 请输入不大于 {maximum} 的数。
too_long: 请缩短至 {limit} 个字符以内。
complete_title: 谢谢
complete_text: 您的回答已保存。
screened_out_title: 感谢您的关注
screened_out_text: 本研究面向其他人群，因此到此结束。
failed_quiz_title: 研究到此结束
failed_quiz_text: 您的部分回答与所展示的内容不符，因此无法继续。感谢您抽出时间。
timed_out_title: 时间已到
timed_out_text: 本研究的规定时间已过。您已作出的回答均已保存。
study_full_title: 本研究名额已满
study_full_text: 目前没有剩余名额。感谢您的关注。
no_consent_title: 您未参加本研究
no_consent_text: 我们没有保存您的任何信息。您可以关闭此页面。
closed_title: 本研究未开放
closed_text: 目前不接受新的参与者。
known_title: 您已参加过本研究
known_text: 我们已收到您的回答，您无需再做任何操作。
nothing_due_title: 您之前已访问过
nothing_due_text: 目前本研究没有其他部分向您开放。
wave_closed_title: 研究的这一部分已结束
wave_closed_text: 现已无法作答。感谢您参加之前的部分。
wave_closed_on: 结束时间：{date}。
withdrawn_title: 您已不在本研究中
withdrawn_text: 您的回答和联系方式已被删除。
unknown_title: 此链接无效
unknown_text: 请确认您已复制完整的网址。
busy_title: 同时开始的人数过多
busy_text: 请过几分钟再试。
retry_title: 暂时无法保存
retry_text: 服务暂时不可用。您填写的内容没有丢失。请保持此页面打开，稍后重试。
retry: 重试
your_code: 您的代码
earlier_code: 您之前部分的代码：
return: 返回 {platform}
return_elsewhere: 返回来源网站
returning: 几秒钟后将自动跳转。
return_by_hand: 请返回 {platform} 并退回此次任务（“Return”）。
return_the_new_one: 如果您刚在 {platform} 上再次开始了本研究，请在那里退回这次新任务（“Return”），并保留您实际作答的那一次。
start_there: 要领取报酬，您需要在 {platform} 上有这一部分的任务记录。如果还没有，请现在到那里开始。您无需重新作答。
next_participant: 下一位参与者
kiosk_over_title: 本次会话已结束
kiosk_over_text: 这是一台共用电脑，下一位参与者开始后，之前的页面即会关闭。如需返回，请使用您的个人链接。如果您刚刚开始，请允许使用 Cookie 或询问研究人员。
personal_link_summary: 您的个人链接及退出方式
personal_link: 请保存此个人链接。您可以通过它回到这里，也可以随时退出研究。
withdraw: 退出本研究
withdraw_elsewhere: 如需退出本研究，请使用您开始作答时所用浏览器中显示的个人链接；或请研究人员删除您的回答，并提供您参加时使用的 ID。
withdraw_text: 此操作将删除您的所有回答和联系方式，且无法撤销。我们只保留支付报酬和防止重复参加所需的信息。
withdraw_confirm: 删除我的回答
close: 关闭
rate_again: 您可以从 {date} 起再次评价。
cancel: 返回
retest_title: 欢迎回来
retest_text: 本研究的下一部分已准备就绪。您将再次看到相同的材料，并回答一些问题。
retest_start: 开始
retest_later: 本研究的下一部分将于 {date} 开放。
contact_text: 如果您希望通过电子邮件收到邀请，请留下邮箱地址。该地址与您的回答分开保存。
email: 电子邮箱
time_zone: 您的时区
contact_save: 邀请我
contact_invalid: 请输入电子邮箱地址（例如 name@example.org）并选择时区。
contact_saved: 我们将通过电子邮件邀请您。
contact_change: 更正我的邮箱地址或时区
opt_out: 停止接收本研究的邮件
opt_out_text: 您的邮箱地址将被删除，您的回答将被保留。
opted_out: 我们不会再向您发送有关本研究的邮件。
invitation_subject: 您参加的研究的下一部分：{title}
reminder_subject: 提醒：{title}
invitation_text: 感谢您参加“{title}”。下一部分开放至 {date}。此链接仅供您本人使用。
search_go: 搜索
search_question: 您的问题
search_answer: 您的回答
search_words: 搜索词
search_begin: 请输入几个词，然后点击“搜索”。
search_nothing: 没有更多匹配结果，请尝试其他词。
search_range: 第 {first} 至 {last} 条结果，共 {matches} 条
search_earlier: 上一页结果
search_more: 更多结果
search_back: 返回结果列表
search_bars: 条形越长，匹配度越高。每种颜色表示您的某个搜索词对匹配度的贡献。
search_match: 匹配度（相对于最佳结果）
search_shares: 各词所占比例
search_relevance: 相关度
search_confidence: 置信度
search_relevance_means: 相关度表示与最佳结果相比，某条结果与您的搜索词的匹配程度。
search_confidence_means: 置信度表示随机去掉部分搜索词后匹配度的稳定程度：匹配基于多个词时，置信度更高。
search_not_enough: 请再搜索和阅读一些内容，然后继续。
search_open_more: 请先打开一条您尚未阅读的结果，然后继续。
search_too_many: 您的搜索次数较多。请稍等一分钟，或在下方作答。
search_over: 本次搜索已结束。请刷新页面以继续。
search_missing: 找不到本次搜索所需的文档，请告知研究人员。
trial_title: 第 {number} 个案例，共 {total} 个
trial_practice_title: 第 {number} 个练习案例，共 {total} 个
trial_practice: 此案例仅供练习，不计入结果。
trial_question: 您的决定是什么？
trial_final_question: 您的最终决定是什么？
trial_confidence: 您对这个决定有多大把握？
trial_unsure: 完全没有把握
trial_sure: 完全有把握
trial_advice: AI 的建议：
trial_explanation: AI 的解释
trial_image: 此案例的图片
trial_explanation_image: AI 的解释（图片）
trial_again: 您已作出最初的决定。请继续阅读，然后作出最终决定。
trial_first: 您最初的决定：
trial_yours: 您的决定：
trial_correct: 正确答案：
trial_right: 您的决定正确
trial_wrong: 您的决定不正确
trial_time_limit: 提交决定的剩余秒数：{seconds}
trial_late: 此次决定的时间已到。准备好后请继续。
trial_missing: 本研究在此处没有可展示的案例。
