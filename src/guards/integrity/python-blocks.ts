/** An indented block of Python. `name` is that of a class or a function. */
export interface Block {
  keyword: string;
  name?: string;
  /** What follows the name or keyword, up to the colon: base classes, or a condition. */
  head: string;
  parent?: Block;
  /** A later class or function beside it took its name. */
  isShadowed?: boolean;
}

const HEADER =
  /^([ \t]*)(?:async )?(?:(class|def) +([\p{L}\p{N}_]+)|(if|elif|else|for|while|try|except|finally|with|match|case)\b)(?=([^:]{0,500}))/gmu;

/** Each block by the offset of its first word, from code whose comments and strings are blanked. */
export function pythonBlocks(code: string): Map<number, Block> {
  const blocks = new Map<number, Block>();
  const module = { indent: -1, block: undefined as Block | undefined, names: new Map<string, Block>() };
  const open: (typeof module)[] = [];
  for (const { 1: margin = '', 2: definer, 3: name, 4: other = '', 5: head = '', index } of code.matchAll(HEADER)) {
    while ((open.at(-1) ?? module).indent >= margin.length) open.pop();
    const { block: parent, names } = open.at(-1) ?? module;
    const block = { keyword: definer ?? other, name, head: head.trim(), parent };
    if (name) {
      const earlier = names.get(name);
      if (earlier && !head.split(/[\s(),]/).includes(name)) earlier.isShadowed = true;
      names.set(name, block);
    }
    blocks.set(index + margin.length, block);
    open.push({ indent: margin.length, block, names: new Map() });
  }
  return blocks;
}
