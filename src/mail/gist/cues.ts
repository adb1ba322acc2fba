// The words by which English and Chinese mail shows what kind of thing it says. No pattern here can
// go back further than a few words, whatever the text.

const anyOf = (...parts: string[]): string => parts.join('|');

const cue = (english: string[], chinese: string): RegExp =>
  new RegExp(`(?<![\\w-])(?:${anyOf(...english)})\\b|${chinese}`, 'i');

/** Words that plainly mark a decision, a blocker or a verdict: one pattern for each. */
export const PLAIN_CUES = [
  cue(
    [
      'decisions?|decided|conclusion|resolution|agreed (?:to|on|that)|settled on|final answer|we (?:chose|choose|picked)',
      'changed? (?:of plans?|my mind|our minds?)|scratch that|on second thoughts?|correction|from now on',
      'revers(?:al|ed|ing)|supersede[sd]|breaking change',
    ],
    '决定|决策|结论|定下|敲定|选定|统一用|推翻|作废|更正',
  ),
  cue(
    [
      '(?:un)?block(?:ed|ers?)|blocking|stuck|on hold|before (?:I|we) can',
      '(?:cannot|can.t|unable to) (?:proceed|continue|go on|start|merge|deploy|finish|build|run)',
    ],
    '阻塞|受阻|卡住|卡在|无法继续|不下去',
  ),
  cue(
    [
      'verdict|approved?|approving|lgtm|looks good to me|ship it|rejected|nack|signed off|root cause',
      'changes requested|request(?:ed|ing)? changes|needs (?:changes|work)|(?:ready|good|ok|safe) to (?:merge|ship)|do not merge|before merging',
    ],
    '批准|驳回|不通过|未通过|[审查核收]已?通过|(?:^|[\\n，,])通过(?:[\\n。！]|$)|可以合并|同意合并|不能合并|需要修改|根本原因|根因',
  ),
];

/** Words that often mark a decision or a blocker, but come in everyday work too. */
export const LIKELY_CUES = [
  cue(
    [
      'we (?:will|are going|should|must)|we.(?:ll|re going)|let.s (?:go|use|keep|drop|switch|stick)',
      'go(?:ing)? with|stick(?:ing)? with|(?:switch(?:ed|ing)?|moves?) (?:back )?to|instead|rather than',
      'no longer|after all|revert(?:ed|ing)|rolled back|abandon(?:ed|ing)?|(?:do not|don.t|never|always) use',
    ],
    '就用|采用|选用|改用|改为|改成|换成|不再|不要用|而不是|放弃|取消|撤销|撤回|回滚|最终',
  ),
  cue(
    ['waiting (?:on|for)|(?:is|are) (?:broken|failing|down)'],
    '无法|[跑做用连]不[了上]|暂停|等待|在等',
  ),
];

/** These have a blocker's words, and say that there is none. */
export const ALL_CLEAR =
  /\b(?:no|not|nothing|without|zero) (?:\w{1,12} )?(?:block(?:ed|ers?|ing)|stuck)\b|\bblockers?[*:\s]{1,5}none\b|(?:没有?|无|未|不)被?(?:阻塞|卡住)|阻塞[:：] ?无/gi;

/** A line that only says how far work has come. */
export const PROGRESS =
  /^\W{0,4}(?:status|progress|heartbeat|wip|still (?:working|running|on|going|waiting)|working on|in progress|状态|进度|进展|正在|还在|仍在|进行中)/i;

const POLITE = anyOf(
  'ok(?:ay)?|got (?:it|that)|roger(?: that)?|noted|ack(?:ed|nowledged)?|understood|will do(?: that| it| so)?|on it|sure(?: thing)?|np|no (?:problem|worries)',
  'thx|ty|cheers|(?:much )?appreciated?(?: it)?|you.re welcome|(?:best )?regards',
  '(?:great|nice|good|cool|perfect|awesome|excellent)(?: work| job| stuff| catch)?|well done|(?:that )?(?:sounds (?:good|great)|makes sense)(?: to me)?',
  '已?收到|好的?|嗯|行|明白|了解|知道|懂|没问题|谢|辛苦|不客气|[你您]好|大家好|太好|赞|各位|大家|马上(?:处理|看|改|做)|[了啦哈啊]',
);
/** Whatever follows these is whom or what they are for. */
const ADDRESSING = anyOf(
  '(?:many )?thanks?(?: you)?(?: (?:so|very) much| a lot| \\w+)?(?: for .+)?',
  '(?:hi|hello|hey|good morning)(?: \\w+)?',
  '(?:谢谢|多谢|感谢)\\p{sc=Han}{0,6}',
);

/** One clause that says nothing but that the writer is polite. */
export const COURTESY = new RegExp(`^(?:(?:${POLITE}) ?){0,6}(?:${ADDRESSING})?$`, 'iu');

/** The ways to ask without a question mark. */
const EITHER_OR = '要不要|能不能|可不可以|行不行|能否';
const ASKING = `^(?:(?:can|could|would) you\\b|请问)|${EITHER_OR}|[吗呢][。！]?$`;
export const QUESTION = new RegExp(`[?？][!！*_)）"”]{0,4}$|${ASKING}`, 'i');
export const MAY_ASK = new RegExp(`[?？吗呢]|请问|${EITHER_OR}|(?:can|could|would) you`, 'i');
