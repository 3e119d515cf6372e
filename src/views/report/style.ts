export const STYLE = `
:root { color-scheme: light dark; --ink: #1f2328; --faint: #59636e; --rule: #d1d9e0; --wash: #f6f8fa; --paper: #fff;
  --work: #0969da; --pass: #1a7f37; --setback: #cf222e }
@media (prefers-color-scheme: dark) {
  :root { --ink: #f0f6fc; --faint: #9198a1; --rule: #3d444d; --wash: #151b23; --paper: #0d1117;
    --work: #4493f8; --pass: #3fb950; --setback: #ff7b72 }
}
body { margin: 0 auto; max-width: 64rem; padding: 1.5rem 1rem 4rem; background: var(--paper); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: break-word }
h1 { margin: 0; font-size: 1.6rem }
h2 { margin: 2.25rem 0 .5rem; font-size: 1.1rem }
.faint, th { color: var(--faint) }
p { margin: .25rem 0 }
.suggestion { margin: 1.25rem 0; padding: .6rem 1rem; border-left: 4px solid var(--work); background: var(--wash) }
table { width: 100%; max-width: 40rem; border-collapse: collapse }
th, td { padding: .35rem 0 .35rem .75rem; border-bottom: 1px solid var(--rule); text-align: right }
th { font-size: .85rem; font-weight: 500; vertical-align: bottom }
tr > :first-child { padding-left: 0; text-align: left }
details { padding: .6rem 0; border-bottom: 1px solid var(--rule) }
summary { cursor: pointer }
summary .faint { display: block; margin-left: 1.1em }
.gantt { margin: .75rem 0; padding: 0; list-style: none; font-size: .85rem }
.order, .axis { display: grid; grid-template-columns: 21rem 1fr 4rem 3.5rem; column-gap: .75rem; align-items: center }
.order { padding: .12rem 0 }
.time, .cost { text-align: right }
.track { height: .85rem; background: var(--wash) }
.bar { display: block; height: 100%; min-width: 2px; border-radius: 2px; background: var(--work) }
.pass .bar { background: var(--pass) }
.setback .bar { background: var(--setback) }
.pass b { color: var(--pass) }
.setback b { color: var(--setback) }
.wait { display: flex; align-items: center; gap: .75rem; padding: .25rem 0; color: var(--faint) }
.wait::after { content: ""; flex: 1; border-top: 1px dashed var(--rule) }
.axis > span { grid-column: 2; display: flex; justify-content: space-between; border-bottom: 1px solid var(--rule) }
@media (max-width: 48rem) {
  .order, .axis { grid-template-columns: 1fr auto 3rem }
  .order { padding: .25rem 0 }
  .track, .axis > span { grid-area: 2 / 1 / auto / -1 }
  .track { height: .5rem }
}
`;
