import type { Api } from '../api.ts';

/** A repository under diagnosis. */
export interface DiagnosisContext {
  /** Authenticated as the App's installation. */
  api: Api;
  installationId: number;
  repository: { owner: string; repo: string };
  appId: number;
  /** Whether the installation covers every repository of its account. */
  isOnAll: boolean;
  /** What the installation was granted. */
  permissions: Record<string, string | undefined>;
}
