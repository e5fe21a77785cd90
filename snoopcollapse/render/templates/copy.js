// A Copy button for each command and each patch. It copies the exact text, and not what is shown of it.
function withCopyButton(shown, exact = () => shown.textContent) {
  const button = Object.assign(document.createElement("button"), { className: "copy-text", textContent: "Copy" });
  button.onclick = async (event) => {
    event.preventDefault();
    try {
      await navigator.clipboard.writeText(exact());
      button.textContent = "Copied";
    } catch {
      // The browser keeps the clipboard from this page.
      getSelection().selectAllChildren(shown);
      button.textContent = "Selected: now copy it";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  };
  return [shown, button];
}

function patchOf(block) {
  const bytes = atob(block.querySelector("a[download]").href.split(",")[1]);
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
}

for (const command of document.querySelectorAll(".sc-command")) command.after(withCopyButton(command)[1]);
for (const block of document.querySelectorAll(".sc-patch")) {
  block.querySelector("a[download]").before(withCopyButton(block.querySelector("code"), () => patchOf(block))[1]);
}

// A patch is selected whole, and copying that selection gives the exact text too.
document.addEventListener("copy", (event) => {
  const selection = getSelection();
  const squeezed = (text) => text.replace(/\s/g, "");
  const isSelected = (code) => selection.containsNode(code, true) && squeezed(code.textContent) === squeezed(String(selection));
  const code = [...document.querySelectorAll(".sc-patch > code")].find(isSelected);
  if (!code) return;
  event.clipboardData.setData("text/plain", patchOf(code.parentElement));
  event.preventDefault();
});
