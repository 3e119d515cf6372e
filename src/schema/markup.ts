/** Text as it must be written inside HTML or XML. */
export const escapeMarkup = (text: string) => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
