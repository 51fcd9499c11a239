<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" android:layout_width="match_parent" android:layout_height="match_parent">
    <TextView android:id="@+id/title" android:text="Sign in" android:layout_width="wrap_content" android:layout_height="wrap_content" />
    <Button android:id="@+id/submit" android:text="Continue" android:enabled="false" android:clickable="true" android:layout_width="match_parent" android:layout_height="48dp" />
    <Button android:id="@+id/cancel" android:text="Cancel" android:enabled="true" android:clickable="true" android:layout_width="match_parent" android:layout_height="48dp" />
</LinearLayout>
