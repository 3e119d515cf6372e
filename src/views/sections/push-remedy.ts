const REMEDIES: [words: RegExp, remedy: string][] = [
  [
    /`workflows` (permission|scope)/,
    "In the App's settings, give it the `workflows` permission (read and write), and accept that on its installation",
  ],
  [/push protection|contain secrets/i, "Revoke the secret or confirm that it is none, and allow it at GitHub's link"],
  [/exists; cannot create/, 'Rename or delete the branch whose name is in the way'],
  [
    /RPC failed|hung up|HTTP \d|unable to access|Internal Server Error/,
    "Smaller pushes get through, so check the App's git, and any proxy between it and GitHub",
  ],
];

/** What a person can do about a push that GitHub refused in these words. */
export const pushRemedy = (detail: string) =>
  REMEDIES.find(([words]) => words.test(detail))?.[1] ??
  "Under Settings > Rules, change the rule that GitHub names, or add the App to that ruleset's bypass list";
