/** What a writer can ask for with `/slipway …`. */
export type Command =
  | { name: 'start' | 'prd' | 'docs'; text: string }
  | { name: 'plan'; path?: string }
  | { name: 'build' | 'eval'; path: string }
  | { name: 'revise' | 'replan'; text: string }
  | { name: 'answer'; decision?: string; text: string }
  | { name: 'retry'; sprint?: number; text: string }
  | { name: 'budget'; dollars: number }
  | { name: 'signoff'; login: string }
  | { name: 'status' | 'pause' | 'resume' | 'cancel' | 'doctor' | 'help' }
  /** Unknown, or with a missing or bad argument. `nearest` is a command's name. `isUnread`: too intricate to parse. */
  | { name: 'invalid'; typed: string; nearest?: string; isUnread?: true };
