import type { ConfigFormat, ConfigLayer } from "../config/parse.ts";
import type { Settings } from "../core/settings.ts";

interface Layer {
  values: ConfigLayer;
  /** Without it, the layer applies everywhere. */
  projects?: readonly string[];
  level: number;
}

/** Later levels win, for rules and for config alike. */
export const LEVELS = { user: 1, project: 2, editor: 3 } as const;

/** The config layers in force, and the settings that they add up to in each project. */
export class SettingsBook {
  readonly format: ConfigFormat;
  readonly #layers = new Map<string, Layer>();
  readonly #merged = new Map<string, Settings>();

  constructor(format: ConfigFormat) {
    this.format = format;
  }

  set(id: string, layer: Layer | undefined): void {
    if (!layer && !this.#layers.has(id)) return;
    if (layer) this.#layers.set(id, layer);
    else this.#layers.delete(id);
    this.#merged.clear();
  }

  /** Projects with the same layers share one object, which lasts until a layer changes. */
  for(project: string | undefined): Settings {
    const applies = ({ projects }: Layer): boolean =>
      !projects || (project !== undefined && projects.includes(project));
    const layers = [...this.#layers].filter(([, layer]) => applies(layer)).sort(([, a], [, b]) => a.level - b.level);
    const key = layers.map(([id]) => id).join("\n");
    const settings = this.#merged.get(key) ?? this.format.merge(layers.map(([, { values }]) => values));
    this.#merged.set(key, settings);
    return settings;
  }
}
