interface Place {
  host: string | null;
  checkout: string | null;
  branch: string | null;
}

/** Where an agent works, such as `laptop:/work/shop on login`. Empty if it has not said. */
export const placeOf = ({ host, checkout, branch }: Place): string =>
  [[host, checkout].filter(Boolean).join(':'), branch].filter(Boolean).join(' on ');
