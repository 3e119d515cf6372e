import { cargo } from './cargo.ts';
import { composer } from './composer.ts';
import { go } from './go.ts';
import { java } from './java.ts';
import { node } from './node/node.ts';
import { others } from './others.ts';
import { python } from './python/python.ts';
import { ruby } from './ruby.ts';
import { swift } from './swift.ts';
import type { Toolchain } from './toolchain.ts';

/** In the order in which `slipway init` joins their commands. */
const TOOLCHAINS: Toolchain[] = [node, python, cargo, go, java, swift, ruby, composer, others];

/** One part of every toolchain that has it, without repeats. */
export const fromToolchains = <T>(part: (toolchain: Toolchain) => T | T[] | undefined): T[] => [
  ...new Set(TOOLCHAINS.flatMap((toolchain) => part(toolchain) ?? [])),
];
