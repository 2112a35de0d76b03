// The page works without this. It shows the Copy button where there is a clipboard.
for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = !navigator.clipboard;
  button.onclick = () => navigator.clipboard.writeText(button.dataset.copy).then(
    () => button.textContent = "Copied",
    () => button.textContent = "Not copied");
}
