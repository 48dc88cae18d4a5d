const WORDS = new Set(
  `a an the this that these those it its it's my your our their his her i we you they there here what which who where when why
  how and or but not no nor so if then than as at by for from in into of on to too via with without over per only also never
  ever is was are were be been has have had do does did can cannot could should would will must may please yes ok okay some any
  all each now still just while until unless once through like both either first next up out
  wrong right correct incorrect invalid valid empty blank weak strong short long bad good fine safe same different new old
  sent set kept shown hidden known unknown lost gone broken written read taken given optional mandatory necessary visible plain
  plaintext public private secure insecure null very more less again already case about inside under before after because
  missing working failing leaking being going getting hashing logging testing handling checking cracking sharing masking
  apply supply reset hash field input box form page screen flow policy rule manager strength length change grant file toggle
  login auth prompt recovery support check storage email link instead below above expiry error header history hint generator
  token password secret key user username add fix use make run get update logic code test column table value entry feature
  endpoint route handler service module helper util hasher dialog modal button label meter mismatch match fail work need
  stay look seem appear contain expire leak issue bug problem complexity sign setup setting config option flag param parameter
  argument variable store vault list type string hash salt src lib docs nicht falsch pas incorrecte incorrecta
  und oder für ist zurücksetzen ändern et ou pour est de del para y e не для и`.split(/\s+/),
);

const ENDINGS = /^[a-z]{2,}(?:ed|[^f]ly|able|n't|[ts]ion|ment)$/;

/** A word that goes on a sentence about a secret ("the password is wrong") and so is not the secret. */
export function isOrdinary(word: string): boolean {
  const singular = word.toLowerCase().replace(/s$/, "");
  return [word.toLowerCase(), singular, singular.replace(/e$/, "")].some(
    (form) => WORDS.has(form) || ENDINGS.test(form),
  );
}
