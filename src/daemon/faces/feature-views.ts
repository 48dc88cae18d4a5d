import { messageOf } from "../../core/errors.ts";
import type { ListView } from "../../core/feature.ts";
import type { Engine } from "../../engine/engine.ts";
import { FEATURES } from "../../features/index.ts";
import type { Declared } from "../declared.ts";

type ItemsOf<View> =
  View extends ListView<infer Item> ? (View extends { perProject: true } ? Item & { project: string } : Item)[] : never;

/** The lists that features add to a face's view, by name. */
export type FeatureViews = { [Name in keyof Declared<"views">]: ItemsOf<Declared<"views">[Name]> };

const VIEWS = FEATURES.flatMap(({ views = {} }) => Object.entries<ListView>(views));

/** A list that cannot be read is empty, and the person is told; the others are still shown. */
export async function readFeatureViews(
  engine: Engine,
  { projects, isPanel }: { projects: string[]; isPanel: boolean },
  views = VIEWS,
): Promise<FeatureViews> {
  const itemsOf = async (name: string, { read, perProject, panelOnly }: ListView): Promise<unknown[]> => {
    if (panelOnly && !isPanel) return [];
    const itemsIn = (project: string | undefined): Promise<unknown[]> =>
      engine.run({ project, origin: "person" }, (context) => {
        try {
          return read(context);
        } catch (error) {
          engine.reportProblem(`view:${name}`, `The list "${name}" cannot be shown: ${messageOf(error)}`, project);
          return [];
        }
      });
    if (!perProject) return itemsIn(undefined);
    const each = projects.map(async (project) =>
      (await itemsIn(project)).map((item) => ({ ...Object(item), project })),
    );
    return (await Promise.all(each)).flat();
  };
  return Object.fromEntries(await Promise.all(views.map(async ([name, view]) => [name, await itemsOf(name, view)])));
}
