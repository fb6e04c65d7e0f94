// SVG text neither wraps nor clips, so labels are cut to an estimate of their width at 11 px.

/** East Asian scripts and emoji, from U+2E80 up, are about twice as wide as Latin letters. */
const characterWidth = (character: string) => ((character.codePointAt(0) ?? 0) >= 0x2e80 ? 12 : 6.4);

const textWidth = (characters: string[]) => characters.reduce((sum, one) => sum + characterWidth(one), 0);

/** The text; or its start and its end, where names of devices differ; or nothing, if too little fits. */
export function fitLabel(text: string, width: number): string {
  const characters = [...text];
  if (textWidth(characters) <= width) return text;
  for (let side = Math.floor((characters.length - 1) / 2); side >= 3; side--) {
    const cut = [...characters.slice(0, side), "…", ...characters.slice(-side)];
    if (textWidth(cut) <= width) return cut.join("");
  }
  return "";
}
