// The page works without this script.

// Going Back may fetch the form anew. It keeps its nonce, so that sending it again makes no second link.
for (const nonce of document.getElementsByName("nonce")) {
  nonce.value = history.state ?? nonce.value;
  history.replaceState(nonce.value, "");
}

// The Copy button shows where there is a clipboard.
for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = !navigator.clipboard;
  button.onclick = () => navigator.clipboard.writeText(button.dataset.copy).then(
    () => button.textContent = "Copied",
    () => button.textContent = "Not copied");
}
