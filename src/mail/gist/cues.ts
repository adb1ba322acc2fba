// The words by which English and Chinese mail shows what kind of thing it says. No pattern here can
// go back further than a few words, whatever the text.

const anyOf = (...parts: string[]): string => parts.join('|');

const DECISION = anyOf(
  'decisions?|decided|conclusion|resolution|agreed (?:to|on|that)|settled on|final answer',
  'we (?:chose|choose|picked|will|are going|should|must)|we.(?:ll|re going)|let.s (?:go|use|keep|drop|switch|stick)',
  'go(?:ing)? with|stick(?:ing)? with|switch(?:ed|ing)? (?:back )?to|instead|rather than|from now on',
  'changed? (?:of plans?|my mind|our minds?)|scratch that|on second thoughts?|correction|no longer|after all',
  'revers(?:al|ed|ing)|revert(?:ed|ing)|rolled back|supersede[sd]|(?:do not|don.t|never|always) use|breaking change',
);
const BLOCKER = anyOf(
  '(?:un)?block(?:ed|ers?)|blocking|stuck|on hold|waiting (?:on|for)',
  '(?:cannot|can.t|unable to) (?:proceed|continue|go on|start|merge|deploy|finish|build|run)|(?:is|are) (?:broken|failing|down)',
);
const VERDICT = anyOf(
  'verdict|approved?|approving|lgtm|looks good to me|ship it|rejected|nack|signed off|root cause',
  'changes requested|request(?:ed|ing)? changes|needs (?:changes|work)|(?:ready|good|ok|safe) to (?:merge|ship)|do not merge',
);
const CHINESE = anyOf(
  '决定|决策|结论|定下|敲定|就用|采用|选用|选定|统一用|改用|改为|改成|换成|不再|不要用|而不是|取消|撤销|撤回|推翻|回滚|更正|最终',
  '阻塞|受阻|卡住|卡在|无法|暂停|等待|在等',
  '批准|驳回|不通过|未通过|[审查核收]已?通过|可以合并|同意合并|不能合并|需要修改|根本原因|根因',
);

/** A decision, a blocker or a verdict. */
export const WEIGHTY = new RegExp(
  `(?<![\\w-])(?:${anyOf(DECISION, BLOCKER, VERDICT)})\\b|${CHINESE}`,
  'i',
);

/** These have a blocker's words, and say that there is none. */
export const ALL_CLEAR =
  /\b(?:no|not|nothing|without|zero) (?:\w{1,12} )?(?:block(?:ed|ers?|ing)|stuck)\b|\bblockers?[*:\s]{1,5}none\b|(?:没有?|无|未|不)被?(?:阻塞|卡住)|阻塞[:：] ?无/gi;

/** A line that only says how far work has come. */
export const PROGRESS =
  /^\W{0,4}(?:status|progress|heartbeat|wip|still (?:working|running|on|going|waiting)|working on|in progress|状态|进度|进展|正在|还在|仍在|进行中)/i;

/** One clause that says nothing but that the writer is polite. */
export const COURTESY = new RegExp(
  `^(?:${anyOf(
    'ok(?:ay)?|got (?:it|that)|roger(?: that)?|noted|ack(?:ed|nowledged)?|understood|will do|on it|sure(?: thing)?|np|no (?:problem|worries)',
    '(?:many )?thanks?(?: you)?(?: (?:so|very) much| a lot| again| \\w+| for (?:the|your) (?:\\w+[ -])?\\w+| for letting me know)?|thx|ty|cheers',
    '(?:much )?appreciated?(?: it)?|you.re welcome|(?:best )?regards|(?:hi|hello|hey|good morning)(?: \\w+)?',
    '(?:great|nice|good|cool|perfect|awesome|excellent)(?: work| job| stuff| catch)?|well done|(?:that )?(?:sounds (?:good|great)|makes sense)',
    '(?:[已]?收到|好的?|嗯|行|明白|了解|知道|懂|没问题|谢谢[你您]?|谢|多谢|感谢|辛苦|不客气|[你您]好|大家好|太好|赞|各位|大家|[了啦哈啊]){1,6}',
  )})$`,
  'i',
);

/** The ways to ask without a question mark. */
const ASKING = '^(?:(?:can|could|would) you\\b|请问)|[吗呢][。！]?$';
export const QUESTION = new RegExp(`[?？][!！*_)）"”]{0,4}$|${ASKING}`, 'i');
export const MAY_ASK = /[?？吗呢]|请问|(?:can|could|would) you/i;
