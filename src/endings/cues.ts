// Each is matched against plain words. English comes first, and then the commonest wordings of some other languages.

function anyOf(...sources: string[]): RegExp {
  return new RegExp(sources.join("|"), "u");
}

const LET_ME_KNOW = "(?:let me know|tell me|lmk)";
/** The agent speaks of itself, and not of a program that waits. */
const SPEAKER = "(?:^|[,;:—-] ?|\\bi(?:'m| am|'ll| will) )(?:now |just |still )?";
const LEAVE =
  "(?:approval|confirmation|go-ahead|go ahead|green light|sign-off|permission|decision|input|answers?|ok|okay|go)";
const IF_WISHED =
  "\\bif (?:you(?:'d| would)? (?:want|like|prefer|wish|rather)|(?:that's |it's )?(?:helpful|useful|desired)|(?:that|it) (?:would )?helps?)\\b";
const HAND_OVER =
  "(?:confirm|choose|pick|select|decide|specify|clarify|provide|share|paste|send|approve|advise|grant|tell me|give me|point me)";
const GO_ON =
  "(?:proceed|continue|go on|go ahead|carry on|keep going|resume|begin|start|get started|implement|apply|execute)";

/** Asks for something without a question mark. */
export const REQUEST = anyOf(
  `${SPEAKER}(?:waiting|wait|standing by|holding|paused|blocked) (?:for|on) (?:your?\\b|(?:\\w+ )?${LEAVE}\\b|(?:further )?instructions)`,
  `${SPEAKER}awaiting|\\b(?:awaiting|pending) your ${LEAVE}|\\b(?:needs?|requires?) (?:your (?:\\w+ )?|explicit )(?:${LEAVE}|help|call)(?:\\W*$| (?:to|before|first|on|here|for)\\b)`,
  "\\bi(?:'ll| will)? need:|\\bi need (?:it|this|that|them) to\\b|\\bto clarify:|\\bi(?:'ll| will) (?:hold off|wait|pause|stop here) until you",
  `^(?!i\\b|next|now|first).{0,150}\\b(?:and|then),? i(?:'ll| will| can) (?:${GO_ON}|retry|rerun|finish)\\b`,
  "\\bi(?:'ll| will| still| just| first)? need (?:you to|your|to know|from you|.{1,80} from you|(?:a few|some|more|a bit more) (?:details|information|context|clarification))",
  `\\bplease (?:\\w+ (?:and|or) )?${HAND_OVER}\\b|^${HAND_OVER} (?:me|which|whether|one|an option|and i|the .{1,80}(?:and i|so i|here))\\b`,
  `\\b${LET_ME_KNOW} (?:which|whether|where|your (?:choice|preference|decision)|if you (?:approve|agree|want to go with)|how (?:you(?:'d| would| want)|to)|what (?:you'd like|the (?:output|result|error)|you (?:see|get|find|decide|prefer|want)|it (?:says|shows|prints)|the \\w+ (?:is|says|shows)))`,
  `\\b${LET_ME_KNOW} if .{0,60}\\b(?:to|should|can|and i'll|before i) ${GO_ON}\\b`,
  `\\b(?:reply|respond|say|type|answer) (?:with )?'?(?:that|yes|go|y|ok|\\d|a)\\b.{0,60}\\b(?:to|and i'll|and i will) (?:${GO_ON}|confirm|approve)`,
  "\\b(?:and|then) (?:(?:paste|share) .{0,40}(?:here|output|results?|logs?|errors?)|send me|report back|tell me what)\\b|\\bso (?:that )?i can (?:proceed|continue|finish)",
  "\\bi(?: can't| cannot| can not| won't| will not|'m unable to| am unable to) (?:proceed|continue|go on|go further|finish|.{1,80}\\b(?:until you|without your))",
  `\\bi'm blocked|\\bi am blocked|\\bif (?:you (?:approve|confirm|agree|allow|grant)|(?:this|that|the plan) (?:looks|sounds) (?:good|right)),? .{0,30}i(?:'ll| will| can)|\\bready to ${GO_ON} (?:when|once|on your)`,
  "bitte (?:bestätig|wähl|gib mir|teil|schick)|warte auf (?:dein|ihr)|ich (?:brauche|benötige) (?:dein|ihr|noch)",
  "merci de (?:confirmer|préciser|choisir)|veuillez (?:confirmer|préciser|choisir|fournir)|j'attends (?:ta|ton|votre)|j'ai besoin (?:de (?:ta|ton|votre)|que)|di(?:s|tes)-moi (?:quel|lequel|laquelle)",
  "por favor,? (?:confirm|indi|elig|escolh|proporcion|forne|envi)|(?:espero|necesito) (?:tu|su|que me)|(?:aguardo|aguardando|preciso d[ae]) (?:a )?(?:sua|tua)|attendo (?:la tua |una )?conferma",
  "подтвердите|уточните|выберите|пришлите|жду (?:ваш|тво|подтвержд)",
  "请(?:确认|提供|选择|告诉我)|等待(?:你|您)|(?:教えて|選んで|選択して|承認して)ください|(?:承認|指示|回答)をお待ち|(?:선택해|승인해) ?주세요",
);

/** Leaves the next step to the person, which finished work often does too. */
export const HANDS_BACK = anyOf(
  `\\b${LET_ME_KNOW} (?:(?:when|once)(?! you (?:need|want))|the results?)\\b|^please .{1,100}${LET_ME_KNOW}|\\b(?:review and approve|your call)\\b`,
  "\\b(?:once|when|after|as soon as) you(?:'ve| have)? .{1,100}(?:\\bi(?:'ll| will| can)|let me know|tell me)\\b",
);

/** Asks the person to try the result. */
export const ASKS_TO_CHECK = /\b(?:confirm|verify|check|test|try)\b.{0,60}\b(?:works?|working|looks|fixed|now)\b/;

/** What comes after the work, and is no part of it. */
export const FOLLOW_UP =
  /^(?!(?:did|was|were)\b).*\b(?:commit|push|pull request|pr|changelog|(?:file|open|create) an issue)\b/;

/** What follows is wanted only if something else happens. */
export const CONDITIONAL = anyOf(
  "^(?:if|should you|in case|otherwise|feel free|whenever|next time)\\b|\\b(?:if (?:it|that|this|anything|you) (?:still|fails|doesn't|persists|breaks|hit|run into))",
  "^(?:falls|wenn|si|se|если) |如果|如有|があれば|場合",
);

/** A condition that is itself the person's approval or help. */
export const CONDITION_IS_LEAVE =
  /^if (?:you (?:approve|confirm|agree|allow|grant)|(?:this|that|the plan) (?:looks|sounds) (?:good|right))/;

/** Offers one particular thing without a question mark. */
export const STATED_OFFER = anyOf(`\\bsay the word\\b|\\b${LET_ME_KNOW} if you(?:'d| would)? (?:like|want) me to\\b`);

/** Mentions what more it could do. Nothing hangs on that, but a nudge would read as a yes. */
export const VOLUNTEERS = anyOf(
  `${IF_WISHED}[^.]{0,80}?\\b(?:i|we)(?: can| could| will|'ll)\\b|\\b(?:i|we) (?:can|could)\\b.{1,200}${IF_WISHED}`,
  "^(?:i'm |i am |i'd be |i would be )?(?:happy|glad) to (?!help\\b|assist|hear|report|say)|^(?:next,? i can|i can also|i could also)\\b",
  `\\b${LET_ME_KNOW} if i should\\b|\\bif you(?:'d| would)? (?:like|want) me to\\b`,
  "wenn du (?:willst|möchtest|magst),? kann ich|si (?:tu veux|vous voulez|vous le souhaitez),? je peux|si quieres,? puedo|se quiser,? posso|если (?:хотите|хочешь|нужно),? (?:я )?могу|如果.{0,10}(?:需要|愿意).{0,10}我可以",
);

/** A question that nothing hangs on. */
export const COURTESY = anyOf(
  "\\b(?:anything|something|what) else\\b|\\bany (?:other|more|further|questions)\\b|\\b(?:how|what) can i (?:help|do|assist)|\\b^anything you|\\bwhat you were (?:asking|looking|after)|\\bis there (?:anything|something (?:specific|you|in particular))\\b",
  "\\bwhat(?:'s| is)? next\\b|\\b(?:what|which(?! (?:approach|option|way))|where)\\b.{0,60}\\b(?:next|today|work on|tackle|start with|help with)\\b",
  "\\b(?:does|did) (?:that|this) (?:help|answer|clarify|clear)|\\b(?:i|we|me to|to) also\\b|\\b(?:too|as well|while i'm \\w+ \\w+)\\W*$",
  "sonst noch|noch etwas|ich (?:\\S+ ){0,3}auch|autre chose|aussi|également|algo más|también|mais alguma|também|anche|что-(?:то|нибудь) ещ|также|还(?:有|需要)|其他|他に|ほかに",
);

/** Asks leave to do the work itself. */
export const ASKS_TO_GO_ON = anyOf(
  "\\b(?:proceed|go on|carry on|keep going|continue|start (?:implementing|executing|building))\\b|\\bgo ahead(?: with|\\W*$)|\\b(?:do you|you) (?:approve|confirm|agree)|^(?:approved?|confirm|ok|okay|go)\\W*$|\\b(?:may i|ok(?:ay)? (?:to|if i)|are you sure)\\b|\\bbefore (?:i|we)\\b|\\[y/n\\]|\\(y(?:es)?/no?\\)",
  "fortfahren|weitermachen|je (?:continue|procède|poursuis)|contin[uú][oe]|proced[oa]|prosseguir|продолж|继续|続け|進めて|よろしい|진행",
);

/** Asks for something that only the person has. */
export const ASKS_FOR_HELP = anyOf(
  "\\b(?:can|could|would|will) you (?!like|prefer|want|rather)|\\bdo you (?:have|know|mean|see)|\\bdid you (?:mean|want|intend)|\\bwhat do you (?:see|get|mean)",
  "k(?:annst|önntest) du|können sie|peux-tu|pou(?:v|rri)ez-vous|puedes|podrías|você pode|можете|можешь",
);

/** Asks for one of several ways. */
export const ASKS_TO_CHOOSE = anyOf(
  "(?:^|[,:—-] ?)(?:which|where|who|how (?:should|would|do|many|much)|what (?:should|would you like|do you want))\\b|\\b(?:do|would) you (?:prefer|rather)|\\byour (?:preference|choice)|^(?:should|shall) (?:i|we) .* or |\\b(?:use|go with|stick with|option|approach) [^,]*\\b(?:or|ou|oder) |\\bor prefer\\b|\\beither\\b.* or ",
  "welche|lequel|laquelle|quelle? |préf[eè]re|cuál|prefier|qual |prefere|како[йе]|какую|哪|どちら|どれ|どの|어느|어떤",
);

/** Opens a list of the agent's own questions, and not of examples or of things to check. */
export const INTRODUCES_QUESTIONS =
  /question|clarif|confirm|deci[ds]|\b(?:need|know|before|input|want|like|should|unclear|open)\b|[^\p{ASCII}]/u;

/** Puts forward something more, which the person may as well ignore. */
export const OFFERS = anyOf(
  "\\b(?:want|like|need) (?:me|us) to\\b|^(?:want|need|interested|ready)\\b|\\b(?:do you want|would you like|would it help|would that be (?:useful|helpful))",
  "möchte(?:st|n)|willst du|veux-tu|tu veux|voulez-vous|souhaite|quieres|te gustaría|desea|quer que|gostaria|vuoi|хотите|хочешь|需要我|要我|要不要|ましょうか|드릴까요",
);

export const ASKS_OPINION =
  /\b(?:thoughts|what do you think|your (?:instinct|take|view|opinion)|makes? sense|how does (?:that|this) sound)\b/;

/** Proposes to do what the reply has only described. */
export const TO_CARRY_OUT = new RegExp(
  `\\b(?:${GO_ON}|make (?:this|these|the|that|those)|do (?:it|this|that)|run (?:it|this|them))`,
);

export const ADDRESSES_SOMEONE = /\b(?:you|your|i|me|we|or|thoughts)\b|^(?:want|which)\b/;

/** The reply reports work that is over. */
export const FINISHED = anyOf(
  "^(?:all )?(?:done|fixed|added|updated|implemented|committed|pushed|merged|removed|created|renamed|finished|completed?|deployed)\\b",
  "\\bi(?:'ve| have)? (?:fixed|added|updated|implemented|committed|pushed|removed|created|renamed|changed|refactored|finished|completed|made|wrote|written)\\b",
  "\\b(?:tests?|checks?|lint|build|ci|everything|all) (?:\\w+ ){0,2}(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed))\\b|\\b(?:is|are) (?:now )?(?:done|complete|fixed|in place|live)\\b|\\bnow (?:works|passes)",
  "fertig|erledigt|behoben|terminé|c'est fait|corrigé|listo|hecho|pronto|concluíd|fatto|готово|исправлен|已完成|已修复|完成了|完了しました|修正しました|완료",
);

/** The reply says that the work has yet to be done, or that something stands in its way. */
export const UNFINISHED = anyOf(
  "\\b(?:here(?:'s| is) (?:my|the|a) (?:\\w+ )?(?:plan|proposal)|(?:this|proposed|my) (?:plan|approach)|proposed (?:changes?|fix|design|solution)|i (?:propose|plan to|intend to)|my proposal)\\b|^(?:the )?plan\\b",
  "\\bi (?:haven't|have not|didn't|did not) (?:yet )?(?:changed?|made|make|touch|start|appl|run|edit)|\\bno (?:changes|files) (?:have been |were )?(?:made|changed)|\\bnothing (?:has been|is|was) (?:changed|applied)",
  "\\bi (?:can't|cannot|couldn't|could not|was unable to|don't have|stopped|paused)\\b(?! reproduce| find any)|\\bbefore i\\b|\\b(?:irreversible|cannot be undone|can't be undone|permanently)\\b",
);
