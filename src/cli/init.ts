import { openClone } from '../host/clone.ts';
import { type Choices, install } from '../host/init/install.ts';

export async function init(choices: Choices): Promise<void> {
  const { root, hasWorktree } = await openClone(process.cwd());
  if (!hasWorktree) throw new Error(`${root} has no files to commit. Run this in the working tree of a clone.`);
  const { written, conflicts, config, os } = await install(root, choices);

  for (const [path, what] of written) console.log(`${what.padEnd(9)} ${path}`);
  if (conflicts.length > 0) {
    throw new Error(
      `Your edits conflict with Slipway's in ${conflicts.join(' and ')}. Settle the <<<<<<< marks there.`,
    );
  }

  const commands = Object.entries(config.commands).map(([kind, run]) => `  ${kind}: ${run}`);
  console.log(`
${commands.length > 0 ? `Project commands:\n${commands.join('\n')}` : 'No project commands are set, so each plan proposes them.'}

Commit .github/ and push it to the default branch.
Add your model key as the Actions secret ${config.engine === 'codex' ? 'OPENAI_API_KEY' : 'ANTHROPIC_API_KEY'}.
Next: run \`slipway runner\` on the ${os === 'macos' ? 'Mac' : 'Linux host'} that will do the work.`);
}
