const list = (words: string): string[] => words.trim().split(/\s+/);

/** Words that say nothing about a subject: grammar, politeness and reactions. */
export const FUNCTION_WORDS: ReadonlySet<string> = new Set(
  list(`
  a about above actually after again against ago ah all almost along already alright also although always am an and
  another any anymore anything anyway are aren't around as at away awesome back basically be because been before being
  below best better between both btw but by can can't cannot cant cool could couldn't currently did didn't do does
  doesn't doing don't done dont down during each eg either else enough etc even ever every everything exactly few fine
  first for from get gets getting go goes going gonna good got great had haha has hasn't have haven't having he hello
  her here here's hey hi him his hmm how however i i'd i'll i'm i've ie if im in inside instead into is isn't it it's
  its itself just kind know last less let let's lets like likely little lol lot many may maybe me might mine more most
  much must my myself need needed needs never next nice no none nope nor not nothing now of off oh ok okay on once one
  ones only onto or other others otherwise our out over own per perfect perhaps please pls pretty probably quite rather
  really right same see seem seems shall she should shouldn't since so some something sometimes sorry sounds still such
  sure than thank thanks that that's the their them then there there's these they they're thing things think this
  those though through thus to too two under unless until up upon us very via wait want wanted wants was wasn't way we
  we'd we'll we're we've well were what what's when where whether which while who whose why will with within without
  won't would wouldn't wow yeah yep yes yet you you'd you'll you're you've your yours

  al como con de del el en es esta este la las lo los para por que se su un una y
  au avec ce cette dans des du est et je le les pas pour qui sur une
  auf bitte das dem den der die ein eine einen für ich ist mit nicht und von wie zu
  da em não os um uma
  в и для как к на не по с что это я
  的 了 吗 呢 吧 是 在 和 我 你 我们 请 帮 帮我 一个 一下 这个 那个 把 给 也 有 要 怎么 什么 如何 可以
  และ ที่ ของ ให้ ได้ ใน การ ครับ ค่ะ หน่อย ช่วย`),
);

/** Words that turn up in any programming task, so that sharing or introducing one says little. */
export const COMMONPLACE_WORDS: readonly string[] = list(`
  able add allow app apply approach argument ask avoid bad base begin bit break bring bug build call case cause change
  check class clean clear code come command complete confirm consider contain continue correct cover create current
  data default define delete describe detail different directory easy edge edit empty end ensure entire error example
  exist expect explain fail feature feel file find finish fix folder follow found full function give handle happen help
  idea implement implementation improve include info information issue keep large leave line list logic long look made
  main make mean message method miss move name new note number old open option output part pass path place plan point
  possible problem project proper provide put question read ready real reason refactor remove rename replace repo
  result return review run say second set short show simple small solution specific src start step stop string stuff
  suggest summary support take task tell test text time today try turn type understand unit update use used user using
  value verify version work write wrong`);
