// The settings that mirror config.yaml. A default must not be sent: it would override the user's file.

export interface Inspected {
  globalValue?: unknown;
  workspaceValue?: unknown;
}

type Nested = { [key: string]: unknown };

const MIRRORED = /^(goals|agent|auxiliary)\./;
const MAY_COME_FROM_A_WORKSPACE = /^goals\./;

/** `keys` are the names of the settings without `goalward.`. */
export function chosenSettings(keys: string[], inspect: (key: string) => Inspected | undefined): Nested {
  const settings: Nested = {};
  for (const key of keys.filter((key) => MIRRORED.test(key))) {
    const { globalValue, workspaceValue } = inspect(key) ?? {};
    const value = (MAY_COME_FROM_A_WORKSPACE.test(key) ? workspaceValue : undefined) ?? globalValue;
    if (value !== undefined && value !== null && value !== "") {
      put(settings, key.split("."), value);
    }
  }
  return settings;
}

function put(settings: Nested, [name = "", ...rest]: string[], value: unknown): void {
  if (rest.length === 0) {
    settings[name] = value;
  } else {
    settings[name] ??= {};
    put(settings[name] as Nested, rest, value);
  }
}
