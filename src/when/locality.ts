// Bundled into the adapters that run inside a host, so it imports no code.
import type { Locality } from "../core/clock.ts";

/** This process's zone and the locale of its dates, for a daemon that may have others. */
export function ownLocality(env: Record<string, string | undefined>): Locality {
  return {
    zone: new Intl.DateTimeFormat().resolvedOptions().timeZone,
    utcOffset: -new Date().getTimezoneOffset(),
    // Intl's own default ignores LC_TIME, and takes no locale at all for the American one.
    locale: env.LC_ALL || env.LC_TIME || env.LANG,
  };
}

/** `de_DE.UTF-8` as `de-DE`. Undefined for `C`, and for whatever else says nothing of a person's habits. */
export function languageTag(locale = ""): string | undefined {
  const [, language, region] = /^([a-z]{2,3})[-_]([a-z]{2})(?:$|[.@])/i.exec(locale) ?? [];
  return region && Intl.DateTimeFormat.supportedLocalesOf(`${language}-${region}`)[0];
}
